package acpclient

import (
	"fmt"
	"maps"
	"slices"

	acp "github.com/coder/acp-go-sdk"
)

// Settings is what an operator chose for an agent. The zero value leaves everything to the runner.
type Settings struct {
	// Mode is the id of a mode, and Auth that of a way to log in.
	Mode, Auth string
	// Options holds the value of each config option, by its id.
	Options    map[string]string
	MCPServers []MCPServer
}

// MCPServer is a tool server that the agent is told to use. It has a command or a URL.
type MCPServer struct {
	Name    string
	Command string
	Args    []string
	Env     map[string]string
	URL     string
	Headers map[string]string
}

// settingError says that the agent does not offer what blaise.yml asks of it.
type settingError string

func (e settingError) Error() string { return string(e) }

func (t *conversation) mcpServers() ([]acp.McpServer, error) {
	servers := []acp.McpServer{}
	for _, server := range t.settings.MCPServers {
		if server.URL != "" && !t.can("mcpCapabilities.http") {
			return nil, settingError(fmt.Sprintf("the agent cannot reach the MCP server %s by its URL: give it a command", server.Name))
		}
		servers = append(servers, server.forAgent())
	}
	return servers, nil
}

func (s MCPServer) forAgent() acp.McpServer {
	if s.URL != "" {
		remote := &acp.McpServerHttpInline{Type: "http", Name: s.Name, Url: s.URL, Headers: []acp.HttpHeader{}}
		for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
			remote.Headers = append(remote.Headers, acp.HttpHeader{Name: name, Value: s.Headers[name]})
		}
		return acp.McpServer{Http: remote}
	}
	local := &acp.McpServerStdio{Name: s.Name, Command: s.Command, Args: append([]string{}, s.Args...), Env: []acp.EnvVariable{}}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		local.Env = append(local.Env, acp.EnvVariable{Name: name, Value: s.Env[name]})
	}
	return acp.McpServer{Stdio: local}
}
