package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"blaiseboard/internal/runner/config"
	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/postgres"
	"blaiseboard/internal/runner/store/sqlite"
	"blaiseboard/internal/setup/discovery"
)

// state says where a runner keeps its sessions and its token.
type state struct {
	dir, url string
	// project is the runner's working directory.
	project string
}

func (s *state) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.dir, "state", "", "keep the embedded store and the token in `DIR` (default one per project, in the user's state directory)")
	flags.StringVar(&s.url, "store", "", "share the PostgreSQL database at `URL` with other instances (default $BLAISE_STORE, else embedded SQLite)")
}

// resolve fills the defaults in.
func (s *state) resolve() (err error) {
	s.url = cmp.Or(s.url, os.Getenv(config.StoreVariable))
	if s.url != "" && !strings.HasPrefix(s.url, "postgres://") && !strings.HasPrefix(s.url, "postgresql://") {
		return errors.New("--store takes a URL that begins with postgres://; for the embedded store, use --state DIR")
	}
	if s.project, err = os.Getwd(); err == nil {
		s.project, err = filepath.EvalSymlinks(s.project)
	}
	if err != nil || s.dir != "" {
		return err
	}
	root, err := discovery.StateDir()
	digest := sha256.Sum256([]byte(s.project))
	s.dir = filepath.Join(root, "projects", fmt.Sprintf("%.40s-%x", s.name(), digest[:4]))
	return err
}

func (s *state) name() string { return cmp.Or(strings.Trim(filepath.Base(s.project), "/"), "runner") }

// open opens the store. The embedded one is opened by the given function, to write or only to read.
func (s *state) open(ctx context.Context, shared postgres.Options, embedded func(context.Context, string) (*sqlite.Store, error)) (store.Store, error) {
	shared.URL = s.url
	if s.url != "" {
		return postgres.Open(ctx, shared)
	}
	return embedded(ctx, s.dir)
}

// token returns the runner's key, and where it came from.
func (s *state) token() (token, source string, err error) {
	if token := strings.TrimSpace(os.Getenv(config.TokenVariable)); token != "" {
		return token, "$" + config.TokenVariable, nil
	}
	path := filepath.Join(s.dir, "token")
	data, err := os.ReadFile(path)
	if token := strings.TrimSpace(string(data)); token != "" {
		return token, path, os.Chmod(path, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", "", err
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return "", "", err
	}
	token = rand.Text()
	return token, path, errors.Join(os.WriteFile(path, []byte(token+"\n"), 0o600), os.Chmod(path, 0o600))
}
