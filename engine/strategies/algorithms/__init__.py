"""The search algorithms, each as a strategy for any `Game`. Their hot loops are in `kernels`."""
