# Any image with Go 1.26 and /etc/ssl/certs/ca-certificates.crt.
ARG BUILDER=docker.io/library/golang:1.26
# The base of the target "ocr": any Debian.
ARG DEBIAN=docker.io/library/debian:stable-slim

FROM --platform=$BUILDPLATFORM $BUILDER AS build
# This makes the empty folder that becomes the home folder.
WORKDIR /out/home
WORKDIR /src
COPY go.mod go.sum ./
RUN ["go", "mod", "download"]
COPY . .
ENV CGO_ENABLED=0
RUN ["go", "run", "-trimpath", "./deploy/notices", "/out/THIRD_PARTY_NOTICES.txt"]
ARG TARGETARCH
ENV GOARCH=$TARGETARCH
RUN ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", "/out/sluice", "./cmd/sluice"]

# With Tesseract, which reads images and scanned pages: docker build --target ocr --build-arg LANGUAGES="eng deu" .
FROM $DEBIAN AS ocr
ARG LANGUAGES=eng
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates tesseract-ocr $(printf 'tesseract-ocr-%s ' $LANGUAGES | tr _ -) \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/sluice /out/THIRD_PARTY_NOTICES.txt /
COPY --from=build --chown=65532:65532 /out/home /home/sluice
ENV HOME=/home/sluice
USER 65532:65532
EXPOSE 8402 8403
HEALTHCHECK --interval=10s --timeout=5s CMD ["/sluice", "probe"]
ENTRYPOINT ["/sluice"]
CMD ["serve", "--listen", "0.0.0.0:8402"]

# The last target is the default one.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/sluice /out/THIRD_PARTY_NOTICES.txt /
# A volume mounted here inherits the owner, and keeps the marker key.
COPY --from=build --chown=65532:65532 /out/home /home/sluice
ENV HOME=/home/sluice
USER 65532:65532
EXPOSE 8402 8403
HEALTHCHECK --interval=10s --timeout=5s CMD ["/sluice", "probe"]
ENTRYPOINT ["/sluice"]
CMD ["serve", "--listen", "0.0.0.0:8402"]
