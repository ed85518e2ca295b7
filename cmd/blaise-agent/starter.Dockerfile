# The image that blaise.yml runs {{.Agent}} in. This base has git, Python and a C compiler.
FROM node:24-bookworm

# The adapter brings its agent along.
RUN npm install --global {{.Package}}

# Add the tools that your project needs here. Set no USER: the runner runs the agent
# as you, and hooks as root.
