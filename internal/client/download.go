package client

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
)

// Download makes a request whose reply is a file's content, and copies that to out.
func (c *Client) Download(ctx context.Context, req Request, out io.Writer) error {
	resp, err := c.open(ctx, req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if _, err := io.Copy(out, resp.Body); err != nil {
		return fmt.Errorf("the download from %s stopped short: %w", c.host, err)
	}
	return nil
}

// ConsoleLink is where the Console shows a session of the hosted service. Workspace and event may be empty.
func ConsoleLink(workspace, session, event string) string {
	link := "https://platform.claude.com/workspaces/" + url.QueryEscape(cmp.Or(workspace, "default")) + "/sessions/" + url.QueryEscape(session)
	if event != "" {
		link += "?event=" + url.QueryEscape(event)
	}
	return link
}
