package config

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// Address is a host and port to listen on. An empty host means every network, and port 0 any free one.
type Address string

var errAddress = errors.New(`must be an address and a port, such as "127.0.0.1:7467"`)

// UnmarshalText accepts host:port, :port, or a port alone, which is on loopback.
func (a *Address) UnmarshalText(text []byte) error {
	address := strings.ToLower(strings.TrimSpace(string(text)))
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return errAddress
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return errAddress
	}
	*a = Address(address)
	return nil
}

// Host returns the part before the port.
func (a Address) Host() string {
	host, _, _ := net.SplitHostPort(string(a))
	return host
}

// Loopback reports whether only this computer can reach the address.
func (a Address) Loopback() bool {
	return a.Host() == "localhost" || net.ParseIP(a.Host()).IsLoopback()
}

// setters holds, for each key of the file, what checks a value and stores it in s.
func (s *Settings) setters() map[string]func(any) error {
	return map[string]func(any) error{
		"version": func(value any) error {
			if positive(new(int), FormatVersion)(value) != nil {
				return fmt.Errorf("must be %d for this release of Porthole", FormatVersion)
			}
			return nil
		},
		"listen": func(value any) error {
			if err := s.Listen.UnmarshalText(spell(value)); err != nil || s.Listen.Loopback() {
				return err
			}
			return errors.New("must be a loopback address (other computers use network_listen)")
		},
		"network_listen": func(value any) error {
			if _, err := strconv.Atoi(string(spell(value))); err == nil {
				value = ":" + string(spell(value)) // Here a port alone cannot mean loopback.
			}
			return s.NetworkListen.UnmarshalText(spell(value))
		},
		"files_folder": func(value any) error {
			path, isText := value.(string)
			if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path)+"/", "~/") {
				path = filepath.Join(home, path[1:])
			}
			if s.FilesFolder = path; !isText || path != "" && !filepath.IsAbs(path) {
				return errors.New(`must be a full path, such as '~/Inbox'`)
			}
			return nil
		},
		"max_viewers":      positive(&s.MaxViewers, MostViewers),
		"approval_seconds": positive(&s.ApprovalSeconds, 3600),
		"send_queue_max":   positive(&s.SendQueueMax, 1024),
		"log_level": func(value any) error {
			if s.LogLevel.UnmarshalText(spell(value)) != nil {
				return errors.New(`must be "debug", "info", "warn" or "error"`)
			}
			return nil
		},
	}
}

func positive(into *int, most int) func(any) error {
	return func(value any) error {
		n, err := strconv.Atoi(string(spell(value)))
		if err != nil || n < 1 || n > most {
			return fmt.Errorf("must be a whole number from 1 to %d", most)
		}
		*into = n
		return nil
	}
}

// spell makes 8, "8" and a full-width "８" the same. Anything but text or an integer is empty,
// which no setting accepts.
func spell(value any) []byte {
	switch value.(type) {
	case string, int64:
		return []byte(strings.TrimSpace(width.Fold.String(fmt.Sprint(value))))
	}
	return nil
}
