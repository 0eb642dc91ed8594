"""The job engine: the only code that knows DBOS.

A job is a survey's rounds of chunks. `store` holds its state, `queue` hands its chunks to workers,
and `chunks` runs one. `pool` supervises the worker processes, and `upkeep` gives the chunks of dead
workers to the living. `worker` starts all this for the two commands.
"""
