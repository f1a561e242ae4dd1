# A coordinator and a CPU worker:  docker compose up --detach
# With the host's NVIDIA GPUs too: docker compose --profile gpu up --detach
x-coordinator-image: &coordinator-image
  build: {context: ., dockerfile: deploy/Dockerfile, target: coordinator}

x-worker: &worker
  depends_on:
    invite: {condition: service_completed_successfully}
  volumes: ["join:/join:ro", "spool:/var/lib/hailstone"]
  restart: unless-stopped

services:
  coordinator:
    <<: *coordinator-image
    command:
      - serve
      - --listen=0.0.0.0:7427
      - --http=0.0.0.0:7428
      - --advertise=${HAILSTONE_ADVERTISE:-127.0.0.1:7427}
    ports: ["${HAILSTONE_BIND:-127.0.0.1}:7427:7427", "127.0.0.1:7428:7428"]
    volumes: ["data:/var/lib/hailstone"]
    ulimits: {nofile: 65536}
    restart: unless-stopped

  # Invites the workers below, once, and leaves their join string in a volume.
  invite:
    <<: *coordinator-image
    depends_on:
      coordinator: {condition: service_healthy}
    entrypoint: [sh, -ec]
    command:
      - >-
        test -s /join/string ||
        hailstone invite compose --trusted --advertise coordinator:7427 > /join/string
    volumes: ["data:/var/lib/hailstone", "join:/join"]

  worker:
    <<: *worker
    build: {context: ., dockerfile: deploy/Dockerfile, target: worker-cpu}
    command: [work, --join-file=/join/string, --device=cpu, --name=compose-cpu]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: {context: ., dockerfile: deploy/Dockerfile, target: worker-gpu}
    command: [work, --join-file=/join/string, --device=gpu, --name=compose-gpu]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

volumes:
  data:
  join:
  spool:
