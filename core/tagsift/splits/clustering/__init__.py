"""k-means on the inputs, with the number of clusters chosen by silhouette."""
