package agentlog

import (
	"encoding/json"
	"strings"
)

// Tool is a tool and its input, as JSON. Input is nil where the log does not give it.
type Tool struct {
	Name, Server string
	Input        []byte
}

// Named returns the tool of a name, which may be of the form mcp__SERVER__TOOL.
func Named(name string, input []byte) Tool {
	rest, hasPrefix := strings.CutPrefix(name, "mcp__")
	if server, tool, found := strings.Cut(rest, "__"); hasPrefix && found {
		return Tool{Name: tool, Server: server, Input: input}
	}
	if name == "" {
		name = "unnamed"
	}
	return Tool{Name: name, Input: input}
}

// Edit is one change to a file. It has Old and New, or the Content of a new file, or no text where the log gives none.
type Edit struct {
	Path       string  `json:"file_path"`
	Old        *string `json:"old_string,omitempty"`
	New        *string `json:"new_string,omitempty"`
	Content    *string `json:"content,omitempty"`
	ReplaceAll bool    `json:"replace_all,omitempty"`
	// Change is add, delete or update, where there is no text to say so. MoveTo is the file's new name.
	Change string `json:"change,omitempty"`
	MoveTo string `json:"move_to,omitempty"`
}

// Edits returns one call that makes some changes, of which there is at least one. Its input is
// the first, with the others in more_edits, as our runner gives an agent's edits.
func Edits(edits []Edit) Tool {
	type several struct {
		Edit
		More []Edit `json:"more_edits,omitempty"`
	}
	input, _ := json.Marshal(several{edits[0], edits[1:]}) // Strings always encode.
	if len(edits) == 1 && edits[0].Content != nil {
		return Tool{Name: "write", Input: input}
	}
	return Tool{Name: "edit", Input: input}
}

// MaxPath bounds the path of an [Edit], which is repeated for each change to its file.
const MaxPath = 1024
