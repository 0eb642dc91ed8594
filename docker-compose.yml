# POSTGRES_PASSWORD=... TAGSIFT_TOKEN=... docker compose up --build --scale worker=2
name: tagsift

x-database: &database
  TAGSIFT_DATABASE_URL: postgresql://tagsift@db/tagsift
  PGPASSWORD: ${POSTGRES_PASSWORD:?choose a database password}

x-tagsift: &tagsift
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    db:
      condition: service_healthy

services:
  db:
    image: postgres:17
    restart: unless-stopped
    # Each worker process keeps a few connections.
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: tagsift
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a database password}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tagsift]
      interval: 5s
      start_period: 30s

  api:
    <<: *tagsift
    command: [serve, --host, 0.0.0.0, --workers, "0"]
    environment:
      <<: *database
      TAGSIFT_TOKEN: ${TAGSIFT_TOKEN:?choose a token for the API}
    ports:
      - ${TAGSIFT_PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health/ready')
      interval: 10s
      start_period: 30s

  worker:
    <<: *tagsift
    command: [worker, --workers, "${TAGSIFT_WORKERS:-2}"]
    environment: *database
    healthcheck:
      test: [CMD, python, -m, tagsift_service.jobs.healthcheck]
      interval: 30s
      start_period: 120s

volumes:
  database:
