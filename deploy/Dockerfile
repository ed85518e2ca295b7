# Build the runner beside this file first: CGO_ENABLED=0 GOOS=linux go build -o deploy/ ./cmd/blaise-agent
FROM docker:cli
COPY blaise-agent /usr/local/bin/
WORKDIR /project
ENTRYPOINT ["blaise-agent"]
