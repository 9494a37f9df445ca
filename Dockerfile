# Any image with a shell, Go 1.27 and CA roots can be the builder.
ARG BUILDER=golang:1.27

# Go cross-compiles, so the builder never needs emulation.
FROM --platform=$BUILDPLATFORM $BUILDER AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
RUN GOOS=linux GOARCH=$TARGETARCH scripts/build /image/usr/local/bin "$VERSION" \
 && mkdir -m 1777 /image/tmp

FROM scratch
ARG VERSION
LABEL org.opencontainers.image.title="arrowfeed" \
      org.opencontainers.image.description="Loads files from S3 into NATS JetStream as Arrow batches, and from there into tables" \
      org.opencontainers.image.version="$VERSION"
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /image/ /
ENV PATH=/usr/local/bin ARROWFEED_CONFIG=/etc/arrowfeed/config.yaml
USER 65532:65532
EXPOSE 9090
ENTRYPOINT ["worker"]
CMD ["run"]
