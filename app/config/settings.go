package config

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// SettingsFile is the name of the settings in a Folder.
const SettingsFile = "settings.toml"

// MostViewers is the highest max_viewers.
const MostViewers = 64

//go:embed settings.toml
var template []byte

// Settings are the values of settings.toml, which describes each.
type Settings struct {
	Listen          Address
	NetworkListen   Address
	MaxViewers      int
	ApprovalSeconds int
	SendQueueMax    int
	FilesFolder     string // absolute, or empty for "Porthole" in the downloads folder
	LogLevel        slog.Level
}

// Defaults returns the settings of an empty file.
func Defaults() Settings {
	return Settings{
		Listen:          "127.0.0.1:7467",
		NetworkListen:   ":7468",
		MaxViewers:      8,
		ApprovalSeconds: 120,
		SendQueueMax:    8,
		LogLevel:        slog.LevelInfo,
	}
}

// Settings reads the folder's settings. If there is no such file it writes a commented one.
func (f Folder) Settings() (Settings, error) {
	path := f.Path(SettingsFile)
	// Lstat, because a symbolic link that leads nowhere is still the owner's, and must not be replaced.
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return Defaults(), atomic.WriteFile(path, bytes.NewReader(template))
	}
	text, err := readText(path, maxSettingsSize)
	if err != nil {
		return Settings{}, err
	}
	settings, err := parseSettings(text)
	if err != nil {
		return Settings{}, fmt.Errorf("%s, %w", path, err)
	}
	return settings, nil
}

// plainSpacing undoes what looks the same in an editor but is not TOML: old line ends, and the
// no-break spaces of a line copied from a web page.
var plainSpacing = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")

// parseSettings returns errors that begin with a line number.
func parseSettings(text []byte) (Settings, error) {
	text = []byte(plainSpacing.Replace(string(text)))
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		return Settings{}, syntaxError(text, err)
	}
	settings := Defaults()
	setters := settings.setters()
	setOn := map[string]int{}
	// The decoder forgets where values stood, so the parser under it is asked for their lines.
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		keys := parser.Expression().Key()
		keys.Next()
		written, line := string(keys.Node().Data), parser.Shape(keys.Node().Raw).Start.Line
		name := strings.ReplaceAll(strings.ToLower(written), "-", "_")
		set, known := setters[name]
		if !known {
			return Settings{}, fmt.Errorf("line %d: there is no setting %q; the settings are %s",
				line, written, strings.Join(slices.Sorted(maps.Keys(setters)), ", "))
		}
		if first := setOn[name]; first != 0 {
			return Settings{}, fmt.Errorf("line %d: %s is already set on line %d", line, name, first)
		}
		setOn[name] = line
		if err := set(values[written]); err != nil {
			return Settings{}, fmt.Errorf("line %d: %s %w: %s", line, name, err, quoteLine(text, line))
		}
	}
	return settings, nil
}

func syntaxError(text []byte, err error) error {
	line := 1
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = located.Position()
	}
	return fmt.Errorf(`line %d: %s: %s (write name = 8 or name = "text", with straight quotes)`,
		line, strings.TrimPrefix(err.Error(), "toml: "), quoteLine(text, line))
}

// quoteLine shows the start of a line with its invisible characters spelled out.
func quoteLine(text []byte, line int) string {
	lines := bytes.Split(text, []byte("\n"))
	return fmt.Sprintf("%#.80q", bytes.Trim(lines[min(max(line, 1), len(lines))-1], " \t"))
}
