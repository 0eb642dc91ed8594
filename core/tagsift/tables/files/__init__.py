"""The steps of reading a file: container, layout, cells, times, numbers and shape."""
