"""Results as text for people. These functions return strings; printing is the command line's job."""
