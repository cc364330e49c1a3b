import pytest

import signmat


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes, by default under a name that says nothing of the format."""

    def save(content, name="data"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda content, **options: signmat.read(saved(content), **options)


@pytest.fixture
def picture():
    """A matrix as rows of +, - and ?, with / between rows."""
    return lambda matrix: "/".join("".join("?+-"[sign] for sign in row) for row in matrix.to_dense())


@pytest.fixture
def signs(read, picture):
    return lambda content, **options: picture(read(content, **options))


@pytest.fixture
def refusal(read):
    """The one line with which a file is refused."""

    def message(content, **options):
        with pytest.raises(signmat.SignmatError) as caught:
            read(content, **options)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return message
