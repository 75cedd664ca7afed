package config

import (
	"log/slog"
	"os"
	"regexp"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"golang.org/x/text/encoding/unicode"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func folderWith(t *testing.T, name, text string) Folder {
	t.Helper()
	folder := Folder(t.TempDir())
	if err := os.WriteFile(folder.Path(name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return folder
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAFirstStartWritesEverySettingWithItsDefault(t *testing.T) {
	folder := Folder(t.TempDir())
	if got, err := folder.Settings(); err != nil || got != Defaults() {
		t.Fatalf("got %+v, %v", got, err)
	}
	uncommented := regexp.MustCompile(`(?m)^#(\w)`).ReplaceAllString(read(t, folder.Path(SettingsFile)), "$1")
	if got, err := parseSettings([]byte(uncommented)); err != nil || got != Defaults() {
		t.Errorf("the values in the comments are %+v, %v", got, err)
	}
	for name := range new(Settings).setters() {
		if !strings.Contains(uncommented, "\n"+name+" = ") {
			t.Errorf("the file does not describe %s", name)
		}
	}
}

func TestSettingsAsPeopleSaveThemReadLikeCleanOnes(t *testing.T) {
	clean := read(t, "testdata/settings-v1.toml")
	want := Settings{
		Listen: "127.0.0.1:9000", NetworkListen: ":9443", MaxViewers: 3, ApprovalSeconds: 45, SendQueueMax: 1, LogLevel: slog.LevelDebug,
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":              clean,
		"byte order mark":    "\ufeff" + clean,
		"UTF-16":             utf16,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"no-break spaces":    strings.ReplaceAll(clean, " ", "\u00a0"),
		"full-width value":   strings.Replace(clean, "debug", "ｄｅｂｕｇ", 1),
		"upper case":         strings.ToUpper(clean),
		"hyphens":            strings.ReplaceAll(clean, "_", "-"),
		"no last newline":    strings.TrimSpace(clean),
		"Latin-1 comment":    "# caf\xe9\n" + clean,
		"a number in quotes": strings.Replace(clean, "= 3", `= " 3"`, 1),
		"ports alone":        strings.NewReplacer(`"127.0.0.1:9000"`, "9000", `":9443"`, "9443").Replace(clean),
	} {
		if got, err := folderWith(t, SettingsFile, text).Settings(); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

var badSettings = map[string]string{
	"send_queue_max = 0":               "line 3: send_queue_max must be a whole number from 1 to 1024",
	"send_queue_max = 1.5":             "line 3: send_queue_max must be a whole number",
	"send_queue_max = true":            "line 3: send_queue_max must be a whole number",
	"send_queue_max.x = 1":             "line 3: send_queue_max must be a whole number",
	"send_que_max = 1":                 `line 3: there is no setting "send_que_max"; the settings are approval_seconds, `,
	"[tray]":                           `line 3: there is no setting "tray"`,
	`listen = "0.0.0.0:80"`:            "line 3: listen must be a loopback address",
	`listen = "127.0.0.1:99999"`:       "line 3: listen must be an address and a port",
	"listen = 127.0.0.1:80":            "line 3: ",
	"log_level = “info”":               "with straight quotes",
	`log_level = "loud"`:               `line 3: log_level must be "debug"`,
	`files_folder = "Inbox"`:           "line 3: files_folder must be a full path",
	"version = 2":                      "line 3: version must be 1",
	"max_viewers = 1\nmax_viewers = 2": "line 4: ",
	"max_viewers = 1\nMAX_VIEWERS = 2": "line 4: max_viewers is already set on line 3",
}

func TestABadSettingIsNamedWithItsLineAndTheFileIsKept(t *testing.T) {
	for line, want := range badSettings {
		text := "# mine\n\n" + line + "\n"
		folder := folderWith(t, SettingsFile, text)
		_, err := folder.Settings()
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), folder.Path(SettingsFile)) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
		if read(t, folder.Path(SettingsFile)) != text {
			t.Errorf("%q: the file was changed", line)
		}
	}
}

func TestHugeSettingsAreRefused(t *testing.T) {
	_, err := folderWith(t, SettingsFile, strings.Repeat("#", maxSettingsSize+1)).Settings()
	if err == nil || !strings.Contains(err.Error(), "limit of 64 KiB") {
		t.Errorf("got %v", err)
	}
}

func TestALinkToMissingSettingsIsNotReplaced(t *testing.T) {
	folder := Folder(t.TempDir())
	if err := os.Symlink("unmounted/settings.toml", folder.Path(SettingsFile)); err != nil {
		t.Fatal(err)
	}
	if _, err := folder.Settings(); err == nil {
		t.Error("no error")
	}
	if _, err := os.Readlink(folder.Path(SettingsFile)); err != nil {
		t.Error(err)
	}
}

func FuzzSettings(f *testing.F) {
	f.Add(template)
	for line := range badSettings {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		settings, err := parseSettings(text)
		if err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("no line in %v", err)
		}
		if err == nil && (settings.SendQueueMax < 1 || settings.MaxViewers < 1 || !settings.Listen.Loopback()) {
			t.Errorf("accepted %+v", settings)
		}
	})
}

func TestTheFolderForFilesMayBeginAtHome(t *testing.T) {
	home, _ := os.UserHomeDir()
	if got, err := parseSettings([]byte(`files_folder = "~/In box"`)); err != nil || got.FilesFolder != home+string(os.PathSeparator)+"In box" {
		t.Errorf("got %q, %v", got.FilesFolder, err)
	}
}
