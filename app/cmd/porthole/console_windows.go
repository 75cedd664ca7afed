package main

import (
	"log"
	"os"

	"golang.org/x/sys/windows"
)

// This lets the program print in the terminal that started it, if one did. It is built
// to have no console of its own, so that a double click opens no window.
func init() {
	const parentProcess = 0xffffffff
	// Output that goes to a file or a pipe keeps going there.
	var unset []**os.File
	for _, stream := range []**os.File{&os.Stdout, &os.Stderr} {
		if kind, _ := windows.GetFileType(windows.Handle((*stream).Fd())); kind != windows.FILE_TYPE_DISK && kind != windows.FILE_TYPE_PIPE {
			unset = append(unset, stream)
		}
	}
	if attached, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("AttachConsole").Call(parentProcess); attached == 0 {
		return
	}
	for _, stream := range unset {
		if console, err := os.OpenFile("CONOUT$", os.O_RDWR, 0); err == nil {
			*stream = console
		}
	}
	log.SetOutput(os.Stderr)
}
