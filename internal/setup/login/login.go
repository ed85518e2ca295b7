// Package login finds the profile of someone who has signed in with "ant auth login".
// It reads no credential: the token comes from ant's own command, which also renews it.
package login

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// TokenCommand prints the token of the profile in use. It heeds ANTHROPIC_PROFILE itself.
const TokenCommand = "ant auth print-credentials --access-token"

// Profile holds the settings of a login.
type Profile struct {
	Name      string `json:"-"`
	URL       string `json:"base_url"`
	Workspace string `json:"workspace_id"`
	// Found is set where ANTHROPIC_PROFILE names the profile, or ant has stored it.
	Found bool `json:"-"`
}

// Find returns the profile that ANTHROPIC_PROFILE names, or else the active one.
func Find() (Profile, error) {
	dir, named := configDir(), os.Getenv("ANTHROPIC_PROFILE")
	if dir == "" {
		return Profile{Name: cmp.Or(named, "default"), Found: named != ""}, nil
	}
	active, _ := os.ReadFile(filepath.Join(dir, "active_config")) // Without it, the profile is the default one.
	profile := Profile{Name: cmp.Or(named, strings.TrimSpace(string(active)), "default"), Found: named != ""}
	if strings.ContainsAny(profile.Name, `/\`) {
		return Profile{}, fmt.Errorf("%q cannot be the name of a profile: check ANTHROPIC_PROFILE", profile.Name)
	}
	path := filepath.Join(dir, "configs", profile.Name+".json")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return profile, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &profile)
	}
	if err != nil {
		return Profile{}, fmt.Errorf("the profile in %s cannot be read: %w", path, err)
	}
	profile.Found = true
	return profile, nil
}

// ErrWorkloadIdentity says why a login is not used in place of the identity that the official SDK would take.
var ErrWorkloadIdentity = errors.New("workload identity is set up (ANTHROPIC_FEDERATION_RULE_ID), which blaiseboard cannot use: " +
	"set ANTHROPIC_PROFILE to choose a login, or give a source a key_command")

// UsesWorkloadIdentity reports whether the official SDK would take a workload's identity, ahead of the active profile.
func UsesWorkloadIdentity() bool {
	isSet := func(variable string) bool { return os.Getenv(variable) != "" }
	hasToken := isSet("ANTHROPIC_IDENTITY_TOKEN_FILE") || isSet("ANTHROPIC_IDENTITY_TOKEN")
	return !isSet("ANTHROPIC_PROFILE") && isSet("ANTHROPIC_FEDERATION_RULE_ID") && isSet("ANTHROPIC_ORGANIZATION_ID") && hasToken
}

// configDir is where ant keeps its profiles, or "" where there is no home.
func configDir() string {
	if dir := os.Getenv("ANTHROPIC_CONFIG_DIR"); dir != "" {
		return dir
	}
	if appData := os.Getenv("APPDATA"); runtime.GOOS == "windows" && appData != "" {
		return filepath.Join(appData, "Anthropic")
	}
	if base := os.Getenv("XDG_CONFIG_HOME"); base != "" {
		return filepath.Join(base, "anthropic")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".config", "anthropic")
}
