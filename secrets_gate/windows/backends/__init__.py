"""One module for each way to open a window, with the two functions of `contract.Backend`."""
