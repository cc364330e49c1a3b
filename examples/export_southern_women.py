"""Writes southern-women.csv from the copy of the table in NetworkX."""

import csv
from pathlib import Path

import networkx


def main() -> None:
    graph = networkx.davis_southern_women_graph()
    women, events = graph.graph["top"], graph.graph["bottom"]
    with Path(__file__).with_name("southern-women.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["woman", *events])
        writer.writerows([woman, *(1 if graph.has_edge(woman, event) else -1 for event in events)] for woman in women)


if __name__ == "__main__":
    main()
