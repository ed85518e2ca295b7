package live

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"blaiseboard/internal/client"
	"blaiseboard/model"
)

// OutputFiles lists the files that a session on the hosted service has produced.
func (b *Board) OutputFiles(ctx context.Context, key model.SessionKey) ([]model.OutputFile, error) {
	var files []model.OutputFile
	err := b.readList(ctx, key, "/v1/files", url.Values{"scope_id": {key.ID}, "limit": {client.PageSize}}, func(raw []byte) error {
		if file := model.DecodeOutputFile(raw); file.ID != "" {
			files = append(files, file)
		}
		return nil
	})
	return files, err
}

// SaveOutputFile writes a session's file to a path that the operator gave, and returns
// that path in full. It replaces no file, and leaves none where it fails.
func (b *Board) SaveOutputFile(ctx context.Context, key model.SessionKey, file, path string) (string, error) {
	src, err := b.source(key.Source)
	if err != nil {
		return "", err
	}
	if path, err = fullPath(path); err != nil {
		return "", err
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists already: give another name", path)
	}
	if err != nil {
		return "", err
	}
	err = src.routes.Download(ctx, client.Request{Turn: src.operatorTurn(), Path: "/v1/files/" + client.Segment(file) + "/content"}, out)
	if err = errors.Join(err, out.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}

// fullPath takes ~/ as a shell would, since no shell has seen the path.
func fullPath(path string) (string, error) {
	rest, inHome := strings.CutPrefix(path, "~/")
	if !inHome {
		return filepath.Abs(path)
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}

// ConsoleLink is where the Console shows a session of the hosted service. Event may be empty.
func (b *Board) ConsoleLink(key model.SessionKey, event string) string {
	src, err := b.source(key.Source)
	if err != nil {
		return client.ConsoleLink("", key.ID, event)
	}
	return client.ConsoleLink(src.Workspace, key.ID, event)
}
