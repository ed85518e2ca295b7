package config

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/runner/agent/acpclient"
	"blaiseboard/internal/sys/yamlfile"
)

// reference is ${NAME} in an MCP server's settings. With a second $ in front, it stands for itself.
var reference = regexp.MustCompile(`\$(\$?)\{([A-Za-z_]\w*)\}`)

func readServer(entry yamlfile.Entry) (acpclient.MCPServer, error) {
	server := acpclient.MCPServer{Name: entry.Name}
	err := yamlfile.Fields{
		"command": yamlfile.VerbatimInto(&server.Command),
		"args":    yamlfile.EachInto(&server.Args, "[--port, 0]", readArgument),
		"env":     textsInto(&server.Env, yamlfile.CaseMatters, "{LOG_LEVEL: debug}"),
		"url":     yamlfile.VerbatimInto(&server.URL),
		"headers": textsInto(&server.Headers, yamlfile.CaseIgnored, "{X-Team: web}"),
	}.Read(entry.Value, "the MCP server "+entry.Name)
	address, badAddress := url.Parse(reference.ReplaceAllString(server.URL, "0"))
	switch {
	case err != nil:
		return server, err
	case (server.Command == "") == (server.URL == ""):
		return server, yamlfile.At(entry.Key, "the MCP server %.64s needs either a command or a url", entry.Name)
	case server.URL == "" && server.Headers != nil, server.URL != "" && len(server.Args)+len(server.Env) > 0:
		return server, yamlfile.At(entry.Key, "in the MCP server %.64s, args and env go with a command, and headers with a url", entry.Name)
	case server.URL != "" && (badAddress != nil || address.Scheme != "http" && address.Scheme != "https"):
		return server, yamlfile.At(yamlfile.ValueOf(entry.Value, "url"), "url must begin with http:// or https://")
	}
	for _, name := range referencesOf(server) {
		if err := checkPassable(name); err != nil {
			return server, yamlfile.At(entry.Key, "%v", err)
		}
	}
	return server, nil
}

func readArgument(node *yaml.Node, _ []string) (string, error) {
	return yamlfile.Text(node, "an entry of args")
}

// referencesOf returns the variables that a server's settings name.
func referencesOf(server acpclient.MCPServer) (names []string) {
	_, _ = expandServer(server, func(name string) (string, bool) {
		names = append(names, name)
		return "", true
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// expandServer returns the server with the value of each ${NAME} filled in.
func expandServer(server acpclient.MCPServer, lookup Lookup) (acpclient.MCPServer, error) {
	var err error
	expand := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(found string) string {
			parts := reference.FindStringSubmatch(found)
			if escaped := parts[1] != ""; escaped {
				return found[1:]
			}
			value, set := lookup(parts[2])
			if !set {
				err = cmp.Or(err, fmt.Errorf("the MCP server %s needs %s, which is not set in the runner's environment", server.Name, parts[2]))
			}
			return value
		})
	}
	server.URL = expand(server.URL)
	server.Args, server.Env, server.Headers = slices.Clone(server.Args), maps.Clone(server.Env), maps.Clone(server.Headers)
	for i, arg := range server.Args {
		server.Args[i] = expand(arg)
	}
	for _, values := range []map[string]string{server.Env, server.Headers} {
		for name, value := range values {
			values[name] = expand(value)
		}
	}
	return server, err
}
