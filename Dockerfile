FROM debian:12-slim AS build
# ./dev fetches GCC and CMake with this.
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
WORKDIR /source
COPY deploy/packages.txt deploy/
RUN apt-get update && sed -n 's/^build //p' deploy/packages.txt \
    | xargs apt-get install --yes --no-install-recommends
COPY . .
RUN ./dev build \
    && build/toolchain/bin/cmake --install build --strip --component programs --prefix /opt/graphinfo

FROM debian:12-slim
COPY deploy/packages.txt /tmp/
RUN apt-get update && sed -n 's/^run //p' /tmp/packages.txt \
    | xargs apt-get install --yes --no-install-recommends \
    && rm -rf /var/lib/apt/lists /tmp/packages.txt \
    && useradd --system graphinfo \
    && install -d -o graphinfo -m 700 /var/lib/graphinfo
COPY --from=build /opt/graphinfo /usr/local
USER graphinfo
ENV GRAPHINFO_STATE_DIR=/var/lib/graphinfo
VOLUME /var/lib/graphinfo
EXPOSE 50051 50052
# A real call, with the token and the certificate of the state folder.
HEALTHCHECK --timeout=10s CMD graphinfo jobs list --server 127.0.0.1:50051 >/dev/null
ENTRYPOINT ["graphinfo-server", "--listen", "0.0.0.0:50051", "--grace", "30"]
