package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/pelletier/go-toml/v2"

	"porthole/app/relay"
)

const (
	tokenFile   = "token.toml"
	tokenFormat = 1
	// pasteFile has the line for hosts, since under a service manager standard output would be a log.
	pasteFile = "paste.txt"
)

type storedToken struct {
	Format int    `toml:"format"`
	Token  string `toml:"token" comment:"Hosts need this. Delete the file and restart the relay to shut them all out."`
}

// settleToken returns the hosts' token and the line to print. A token from the environment is neither stored nor printed.
func settleToken(target relay.Target, state string) (token, line string, err error) {
	if given := strings.TrimSpace(os.Getenv(relay.TokenVariable)); given != "" {
		if err := relay.CheckToken(given); err != nil {
			return "", "", fmt.Errorf("%s: %w", relay.TokenVariable, err)
		}
		return given, target.String(), nil
	}
	if err := os.MkdirAll(state, 0o700); err != nil {
		return "", "", fmt.Errorf("%w; choose another folder with --state", err)
	}
	path := filepath.Join(state, tokenFile)
	target.Token, err = readToken(path)
	if errors.Is(err, fs.ErrNotExist) {
		target.Token, err = makeToken(path)
	}
	if err != nil {
		return "", "", fmt.Errorf("%s: %w", path, err)
	}
	return target.Token, target.Paste(), atomic.WriteFile(filepath.Join(state, pasteFile), strings.NewReader(target.Paste()+"\n"))
}

func readToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	var stored storedToken
	if err := toml.Unmarshal([]byte(strings.TrimPrefix(string(text), "\ufeff")), &stored); err != nil {
		return "", fmt.Errorf("%w; mend the file, or delete it to get a new token", err)
	}
	if stored.Format != tokenFormat {
		return "", fmt.Errorf("it has format %d, and this relay reads format %d", stored.Format, tokenFormat)
	}
	return stored.Token, relay.CheckToken(stored.Token)
}

func makeToken(path string) (string, error) {
	token := relay.NewToken()
	text, err := toml.Marshal(storedToken{tokenFormat, token})
	if err != nil {
		return "", err
	}
	return token, atomic.WriteFile(path, strings.NewReader(string(text))) // a new file is for its owner only
}
