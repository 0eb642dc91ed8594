"""Plant data as a table: reading files, choosing rows, and the time grid."""
