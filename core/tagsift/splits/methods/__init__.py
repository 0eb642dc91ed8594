"""One module a method. To add one, give it a METHOD and put its name in `MethodName`."""
