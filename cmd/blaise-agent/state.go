package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"blaiseboard/internal/runner"
	"blaiseboard/internal/runner/config"
	"blaiseboard/internal/runner/projectdir"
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
	here    projectdir.Project
	strays  []projectdir.Stray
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
	if s.here, err = projectdir.Here(); err != nil {
		return err
	}
	s.project = s.here.Path
	if s.dir != "" {
		return nil
	}
	root, err := discovery.StateDir()
	s.dir, s.strays = s.here.StateDir(filepath.Join(root, discovery.ProjectsDir))
	return err
}

func (s *state) name() string { return s.here.Name() }

// claim ties the embedded store to this project, and says where sessions went. It returns nil
// for a shared store, whose instances may each have the project at another path.
func (s *state) claim(log *slog.Logger) (func() runner.Whereabouts, error) {
	if s.url != "" {
		return nil, nil
	}
	tracker, err := s.here.Claim(s.dir)
	if err != nil {
		return nil, err
	}
	if tracker.MovedFrom != "" {
		log.Info("the project has moved, and keeps its sessions", "from", tracker.MovedFrom, "state", s.dir)
	}
	for _, stray := range s.strays {
		log.Warn("a project that is no longer at its path has sessions of its own; if it is this one, give their directory as --state", "path", stray.Path, "state", stray.Dir)
	}
	return func() (at runner.Whereabouts) {
		at.Now, at.Former = tracker.Locate()
		return at
	}, nil
}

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
