package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"

	"porthole/app/relay"
	"porthole/app/secure"
	"porthole/assets"
)

type connectCommand struct {
	Link string `arg:"" help:"The link, in quotes."`
}

func (connectCommand) Help() string {
	return "The relay then carries only ciphertext, and supplies none of the code that runs in your browser."
}

func (c connectCommand) Run(ctx context.Context) error {
	link, err := secure.ParseLink(c.Link)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	local := relay.LocalLink(listener, link).String()
	fmt.Println(local)
	fmt.Fprintln(os.Stderr, "The viewer works for as long as this command runs. Ctrl+C ends it.")
	openBrowser(local)
	return relay.ServeLocal(ctx, listener, link, assets.Viewer, slog.Default())
}
