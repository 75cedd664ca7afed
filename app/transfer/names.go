package transfer

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode"
)

const (
	// maxName leaves room for " (9999)" in the 255 bytes that file systems allow.
	maxName      = 240
	maxExtension = 24
	partPrefix   = ".porthole-part-"
)

// device matches the names that Windows takes for devices, with any extension.
var device = regexp.MustCompile(`(?i)^(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[0-9¹²³]) *(\.|$)`)

// cleanName makes any text one name that every system stores as it is, and shows as it is. The rules are
// the same everywhere, because folders are carried from one system to another.
func cleanName(name string) string {
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, r) || r == unicode.ReplacementChar || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return '_'
		}
		return r
	}, name)
	name = shorten(strings.TrimLeft(name, " "), maxName)
	if name = strings.TrimRight(name, ". "); name == "" || device.MatchString(name) || strings.HasPrefix(strings.ToLower(name), partPrefix) {
		return strings.TrimRight(shorten("_"+name, maxName), ". ")
	}
	return name
}

func shorten(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	stem, extension := splitExtension(name)
	return strings.ToValidUTF8(stem[:limit-len(extension)], "") + extension
}

func splitExtension(name string) (stem, extension string) {
	extension = path.Ext(name)
	if strings.HasSuffix(name, ".tar"+extension) {
		extension = ".tar" + extension
	}
	if extension == name || len(extension) > maxExtension {
		return name, ""
	}
	return strings.TrimSuffix(name, extension), extension
}

// numbered returns the nth name to try for a file, from 1.
func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	stem, extension := splitExtension(name)
	return fmt.Sprintf("%s (%d)%s", stem, n, extension)
}
