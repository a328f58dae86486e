# The image is the static binary and the public root certificates. docs/docker.md says how to run it.
# `--target shell` puts them on Debian with bash, curl, wget and nc, for health checks that were written for another image.
ARG BUILDER=docker.io/library/golang:1.26
ARG DEBIAN=docker.io/library/debian:13-slim

FROM ${BUILDER} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /out/registry ./cmd/registry \
    && mkdir /out/empty

FROM ${DEBIAN} AS shell
# A health check runs in /bin/sh, and some use what only bash has, such as /dev/tcp.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl netcat-openbsd wget \
    && rm -rf /var/lib/apt/lists/* \
    && ln -sf bash /bin/sh
# The rest is as in the stage below, since a stage cannot take its settings from a second base.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/registry /usr/local/bin/registry
COPY --from=build --chown=65532:65532 /out/empty /data
USER 65532:65532
ENV PATH=/usr/local/bin:/usr/bin:/bin REGISTRY_IMAGE_LISTEN=0.0.0.0:8081 REGISTRY_IMAGE_DATA=/data
VOLUME /data
EXPOSE 8081
HEALTHCHECK --interval=10s --timeout=5s CMD ["registry", "health", "--local"]
ENTRYPOINT ["registry"]
CMD ["serve"]

FROM scratch AS minimal
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/registry /usr/local/bin/registry
# A new volume takes its owner from the folder that it covers.
COPY --from=build --chown=65532:65532 /out/empty /data
COPY --from=build --chown=65532:65532 /out/empty /tmp
USER 65532:65532
# REGISTRY_IMAGE_* replace the defaults of --listen and --data, so every other way to set those wins.
ENV PATH=/usr/local/bin REGISTRY_IMAGE_LISTEN=0.0.0.0:8081 REGISTRY_IMAGE_DATA=/data
VOLUME /data
EXPOSE 8081
HEALTHCHECK --interval=10s --timeout=5s CMD ["registry", "health", "--local"]
ENTRYPOINT ["registry"]
CMD ["serve"]
