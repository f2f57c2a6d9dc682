FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# Further releases of Argo CD to embed, for a cluster that cannot download them.
ARG RELEASES MANIFESTS_URL
RUN make embed
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags '-s -w' -o /manager ./cmd/manager

# CA roots are compiled in, so the manager needs no other file.
FROM scratch
LABEL org.opencontainers.image.source=https://github.com/argofleet/argofleet org.opencontainers.image.licenses=Apache-2.0
COPY --from=build /manager /manager
USER 65532:65532
ENTRYPOINT ["/manager"]
