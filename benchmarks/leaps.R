# Seconds of processor time that leaps takes for one window, at best.
# Usage: Rscript leaps.R FILE LARGEST_SUBSET WINDOW_SIZE
# FILE is a CSV of the windows one after another, with the target in the last column.
library(leaps)

arguments <- commandArgs(trailingOnly = TRUE)
data <- as.matrix(read.csv(arguments[1], header = FALSE))
largest <- as.integer(arguments[2])
size <- as.integer(arguments[3])
windows <- lapply(seq(1, nrow(data), by = size), function(first) {
  rows <- first:(first + size - 1)
  list(x = data[rows, -ncol(data)], y = data[rows, ncol(data)])
})

search <- function() {
  for (window in windows) {
    regsubsets(window$x, window$y, nvmax = largest, method = "exhaustive", really.big = TRUE)
  }
}
seconds <- replicate(3, sum(system.time(search())[c("user.self", "sys.self")]))
cat(min(seconds) / length(windows))
