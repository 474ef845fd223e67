# One image for every service. From the repository's root: docker build -f deploy/Dockerfile -t holdpoint:0.2.0 .
ARG NODE_IMAGE=node:24.11.1-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /source
COPY . .
# The image holds the same files as the package, with the dependencies that the lock file names.
RUN npm pack
RUN mkdir /app && tar -xzf holdpoint-*.tgz -C /app --strip-components=1 && cp package-lock.json .npmrc /app
RUN cd /app && npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM ${NODE_IMAGE}
ENV NODE_ENV=production
# Root owns the files, so a service cannot change its own code.
COPY --from=build /app /app
RUN ln -s /app/bin/holdpoint.js /usr/local/bin/holdpoint
# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 7420
ENTRYPOINT ["holdpoint"]
CMD ["--help"]
