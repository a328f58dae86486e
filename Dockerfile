# The image is the static binary and the public root certificates. docs/docker.md says how to run it.
ARG BUILDER=docker.io/library/golang:1.26

FROM ${BUILDER} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /out/registry ./cmd/registry \
    && mkdir /out/empty

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/registry /usr/local/bin/registry
# A new volume takes its owner from the folder that it covers.
COPY --from=build --chown=65532:65532 /out/empty /data
COPY --from=build --chown=65532:65532 /out/empty /tmp
USER 65532:65532
ENV PATH=/usr/local/bin REGISTRY_LISTEN=0.0.0.0:8081 REGISTRY_DATA=/data
VOLUME /data
EXPOSE 8081
HEALTHCHECK --interval=10s --timeout=5s CMD ["registry", "health"]
ENTRYPOINT ["registry"]
CMD ["serve"]
