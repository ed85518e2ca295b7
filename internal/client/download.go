package client

import (
	"context"
	"fmt"
	"io"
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
