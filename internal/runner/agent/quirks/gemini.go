package quirks

// gemini is `gemini --acp`.
var gemini = Agent{
	Name:                    "gemini-cli",
	KeyFiles:                []string{".gemini/oauth_creds.json", ".gemini/gemini-credentials.json"},
	AskingModes:             []string{"default", "plan"},
	Unseen:                  []string{"reads and searches in its directory", "whatever its own policies and hooks allow"},
	MissingFileReadsAsEmpty: true,
	Tokens:                  InputHasCache,
}
