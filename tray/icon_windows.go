package tray

import (
	"encoding/binary"
	"strings"
)

// icon wraps a PNG file as an ICO file with one picture.
func icon(name string) []byte {
	const headerSize, widthInPNG, heightInPNG = 22, 19, 23
	picture := iconPNG(name)
	file := []byte{0, 0, 1, 0, 1, 0, picture[widthInPNG], picture[heightInPNG], 0, 0, 1, 0, 32, 0}
	file = binary.LittleEndian.AppendUint32(file, uint32(len(picture)))
	file = binary.LittleEndian.AppendUint32(file, headerSize)
	return append(file, picture...)
}

func menuIcon(name string) []byte { return icon(name) }

// introduce does nothing, as the library takes no icon before it runs.
func introduce() {}

// literalLabel doubles ampersands, which a menu would take for keyboard shortcuts.
func literalLabel(text string) string { return strings.ReplaceAll(text, "&", "&&") }
