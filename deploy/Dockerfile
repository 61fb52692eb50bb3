# From the root of a checkout: docker build -f deploy/Dockerfile -t pgcmp .
FROM maven:3.9-eclipse-temurin-17 AS build
COPY . /source
WORKDIR /source
RUN mvn -B -q -Dquick -Dmaven.test.skip package -pl compare-cli -am \
 && mkdir /opt/pgcmp \
 && tar -xzf compare-cli/target/pgcmp-*.tar.gz --strip-components=1 -C /opt/pgcmp

FROM eclipse-temurin:17-jre
COPY --from=build /opt/pgcmp /opt/pgcmp
RUN ln -s /opt/pgcmp/bin/pgcmp /usr/local/bin/pgcmp \
 && useradd --uid 10001 --user-group --create-home --home-dir /data pgcmp
# A container starts once, so making a class archive would only cost time.
ENV XDG_CACHE_HOME=/dev/null
USER 10001:10001
WORKDIR /data
ENTRYPOINT ["pgcmp"]
