# A Dask cluster on one machine: docker compose --file docker/compose.yaml up --scale worker=8
# Whoever reaches the scheduler can run code on it, so its port is published on loopback alone.
name: graphnas

services:
  scheduler:
    image: graphnas
    pull_policy: never
    command: dask scheduler --dashboard-address 127.0.0.1:0
    ports: ["127.0.0.1:8786:8786"]

  worker:
    image: graphnas
    pull_policy: never
    command: dask worker tcp://scheduler:8786 --nthreads 1 --memory-limit 0 --dashboard-address 127.0.0.1:0
    depends_on: [scheduler]
    scale: 2
