# Three images, chosen with --target: coordinator, worker-cpu and worker-gpu.
#   docker build --file deploy/Dockerfile --target worker-gpu --tag hailstone-worker-gpu .

FROM debian:12-slim AS build
# The slim image drops the licences that the package must carry.
RUN rm -f /etc/dpkg/dpkg.cfg.d/docker
COPY . /src
RUN /src/scripts/package deb

FROM debian:12-slim AS base
COPY --from=build /src/build/packages/*.deb /tmp/
# The account gets a fixed id, so that volumes outlive an upgrade.
RUN useradd --uid 7427 --user-group --home-dir /var/lib/hailstone hailstone \
 && apt-get update \
 && apt-get install --yes --no-install-recommends /tmp/*.deb ca-certificates curl \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
 && install --directory --owner=hailstone --group=hailstone /var/lib/hailstone /join
ENV HAILSTONE_DATA=/var/lib/hailstone
ENTRYPOINT ["hailstone"]

FROM base AS coordinator
USER 7427
EXPOSE 7427 7428
HEALTHCHECK --interval=10s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:7428/healthz"]
CMD ["serve", "--listen", "0.0.0.0:7427", "--http", "0.0.0.0:7428"]

FROM base AS worker-cpu
RUN apt-get update \
 && apt-get install --yes --no-install-recommends pocl-opencl-icd \
 && rm -rf /var/lib/apt/lists/*
USER 7427
CMD ["work", "--device", "cpu"]

# NVIDIA's container runtime mounts the driver's OpenCL library, which the worker finds by itself.
FROM base AS worker-gpu
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 7427
CMD ["work", "--device", "gpu"]
