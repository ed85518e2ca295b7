package config

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/runner/agent/acpclient"
	"blaiseboard/internal/sys/yamlfile"
)

var (
	agentKeys  = []string{"command", "mode", "auth", "options", "mcp_servers"}
	serverKeys = []string{"command", "args", "env", "url", "headers"}
	agentName  = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)
	// reservedNames would give the ids of the scripted agent and of the one that --agent starts.
	reservedNames = []string{"scripted", "acp"}
)

// Agent is an entry of agents.
type Agent struct {
	Name, Command string
	acpclient.Settings
}

// named is an entry of a mapping whose keys the user chooses.
type named struct {
	name       string
	key, value *yaml.Node
}

// letterCase says whether two names that differ only in case are the same name.
type letterCase int

const (
	caseMatters letterCase = iota
	caseIgnored
)

func (c letterCase) key(name string) string {
	if c == caseIgnored {
		return strings.ToLower(name)
	}
	return name
}

func namedEntries(node *yaml.Node, names letterCase, what, example string) ([]named, error) {
	if yamlfile.Absent(node) {
		return nil, nil
	}
	if yamlfile.Resolve(node).Kind != yaml.MappingNode {
		return nil, yamlfile.At(node, "%s must be names and values, not %s: write it like `%s`", what, yamlfile.Describe(node), example)
	}
	var entries []named
	seen := map[string]bool{}
	for pair := range slices.Chunk(yamlfile.Resolve(node).Content, 2) {
		name, err := yamlfile.Text(pair[0], "a name in "+what)
		if err != nil {
			return nil, err
		}
		if seen[names.key(name)] {
			return nil, yamlfile.At(pair[0], "%.64s is given twice in %s: keep one", name, what)
		}
		seen[names.key(name)] = true
		entries = append(entries, named{name, pair[0], pair[1]})
	}
	return entries, nil
}

func namedTexts(node *yaml.Node, names letterCase, what, example string) (map[string]string, error) {
	entries, err := namedEntries(node, names, what, example)
	if len(entries) == 0 {
		return nil, err
	}
	texts := map[string]string{}
	for _, entry := range entries {
		if texts[entry.name], err = yamlfile.Text(entry.value, entry.name); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func listedTexts(node *yaml.Node, what, example string) ([]string, error) {
	items, err := yamlfile.Sequence(node, what, example)
	var texts []string
	for i := 0; i < len(items) && err == nil; i++ {
		var text string
		text, err = yamlfile.Text(items[i], "an entry of "+what)
		texts = append(texts, text)
	}
	return texts, err
}

// readText leaves its target as it is where the key is absent.
func readText(target *string, fields map[string]*yaml.Node, key string) (err error) {
	if !yamlfile.Absent(fields[key]) {
		*target, err = yamlfile.Text(fields[key], key)
	}
	return err
}

func agents(node *yaml.Node) ([]Agent, error) {
	entries, err := namedEntries(node, caseIgnored, "agents", "agents: {claude: {command: claude-agent-acp}}")
	if err != nil {
		return nil, err
	}
	var all []Agent
	for _, entry := range entries {
		agent, err := readAgent(entry)
		if err != nil {
			return nil, err
		}
		all = append(all, agent)
	}
	return all, nil
}

func readAgent(entry named) (Agent, error) {
	agent := Agent{Name: strings.ToLower(entry.name)}
	switch {
	case !agentName.MatchString(agent.Name):
		return agent, yamlfile.At(entry.key, "%.64q cannot name an agent: use up to 64 letters, digits, dots, dashes and underscores", entry.name)
	case slices.Contains(reservedNames, agent.Name):
		return agent, yamlfile.At(entry.key, "the runner keeps the name %s for itself: choose another", agent.Name)
	}
	fields, err := yamlfile.Mapping(entry.value, "the agent "+agent.Name, agentKeys)
	err = cmp.Or(err, readText(&agent.Command, fields, "command"), readText(&agent.Mode, fields, "mode"), readText(&agent.Auth, fields, "auth"))
	if err != nil {
		return agent, err
	}
	if strings.TrimSpace(agent.Command) == "" {
		return agent, yamlfile.At(entry.key, "the agent %s needs a command, such as `command: claude-agent-acp`", agent.Name)
	}
	if agent.Options, err = namedTexts(fields["options"], caseMatters, "options", "options: {model: sonnet}"); err != nil {
		return agent, err
	}
	servers, err := namedEntries(fields["mcp_servers"], caseIgnored, "mcp_servers", "mcp_servers: {docs: {command: docs-server}}")
	for i := 0; i < len(servers) && err == nil; i++ {
		var server acpclient.MCPServer
		server, err = readServer(servers[i])
		agent.MCPServers = append(agent.MCPServers, server)
	}
	return agent, err
}

func readServer(entry named) (acpclient.MCPServer, error) {
	server := acpclient.MCPServer{Name: entry.name}
	fields, err := yamlfile.Mapping(entry.value, "the MCP server "+entry.name, serverKeys)
	var argsErr, envErr, headersErr error
	server.Args, argsErr = listedTexts(fields["args"], "args", "[--port, 0]")
	server.Env, envErr = namedTexts(fields["env"], caseMatters, "env", "env: {LOG_LEVEL: debug}")
	server.Headers, headersErr = namedTexts(fields["headers"], caseIgnored, "headers", "headers: {X-Team: web}")
	err = cmp.Or(err, readText(&server.Command, fields, "command"), readText(&server.URL, fields, "url"), argsErr, envErr, headersErr)
	address, badAddress := url.Parse(server.URL)
	switch {
	case err != nil:
	case (server.Command == "") == (server.URL == ""):
		err = yamlfile.At(entry.key, "the MCP server %.64s needs either a command or a url", entry.name)
	case server.URL == "" && server.Headers != nil, server.URL != "" && len(server.Args)+len(server.Env) > 0:
		err = yamlfile.At(entry.key, "in the MCP server %.64s, args and env go with a command, and headers with a url", entry.name)
	case server.URL != "" && (badAddress != nil || address.Scheme != "http" && address.Scheme != "https"):
		err = yamlfile.At(fields["url"], "url must begin with http:// or https://")
	}
	return server, err
}
