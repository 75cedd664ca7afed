package transfer

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	maxDepth = 64
	// maxRemembered bounds the memory for one transfer's folders: about 100,000 with names of the usual length.
	maxRemembered = 16 << 20
	entrySize     = 64 // of the map, besides its strings
	// maxNamesakes bounds the search for a free name.
	maxNamesakes = 9999
)

// landing is an incoming transfer's place on the disk. Files come one after another, so it has one part at most.
// Every path goes through an os.Root, which not even a symbolic link leads out of.
type landing struct {
	mu         sync.Mutex
	root       *os.Root
	folders    map[place]string // those made so far
	remembered int              // their size in memory

	part     *os.File // the file that is arriving, under a hidden name
	partName string
	size     int64
	offset   int64
}

// place is a name as the viewer gave it, in a folder as it is on the disk.
type place struct{ folder, name string }

func (l *landing) open(folder string) (err error) {
	if l.root != nil {
		return nil
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	l.folders = map[place]string{}
	l.root, err = os.OpenRoot(folder)
	return err
}

// put writes a block, and reports whether that completed its file.
func (l *landing) put(h header, data []byte) (whole bool, err error) {
	switch {
	case len(h.Path) > maxDepth:
		return false, fmt.Errorf("folders are nested more than %d deep", maxDepth)
	case len(h.Path) == 0, h.Offset != l.offset, int64(len(data)) > h.Size-h.Offset, l.part != nil && (h.Size != l.size || h.Folder):
		return false, Damaged
	case h.Folder:
		_, err := l.makeFolders(h.Path)
		return err == nil, err
	case l.part == nil:
		l.partName, l.size = partPrefix+rand.Text(), h.Size
		if l.part, err = l.root.OpenFile(l.partName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return false, err
		}
	}
	if _, err := l.part.Write(data); err != nil {
		return false, err
	}
	if l.offset += int64(len(data)); l.offset < l.size {
		return false, nil
	}
	err = l.finish(h)
	return err == nil, err
}

func (l *landing) finish(h header) error {
	defer l.dropPart()
	// A large file may still be only in memory long after it has its name. For small ones the wait would be most of the work.
	if l.size > MaxBlock {
		if err := l.part.Sync(); err != nil {
			return err
		}
	}
	if err := l.part.Close(); err != nil {
		return err
	}
	folder, err := l.makeFolders(h.Path[:len(h.Path)-1])
	if err != nil {
		return err
	}
	name, err := claim(folder, h.Path[len(h.Path)-1], l.name)
	if err == nil && h.Modified > 0 {
		_ = l.root.Chtimes(name, time.Time{}, time.UnixMilli(h.Modified)) // The file is as good without its date.
	}
	return err
}

// name gives the part a name unless that is taken: a link never replaces, as a rename would.
func (l *landing) name(path string) error {
	if err := l.root.Link(l.partName, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// FAT has no links. There an empty file holds the name for an instant.
	holder, err := l.root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = errors.Join(holder.Close(), l.root.Rename(l.partName, path)); err != nil {
		_ = l.root.Remove(path)
	}
	return err
}

// makeFolders returns where a viewer's folder is. Each is made new, so nothing mingles with what was there.
func (l *landing) makeFolders(path []string) (folder string, err error) {
	for _, name := range path {
		at := place{folder, name}
		if folder = l.folders[at]; folder != "" {
			continue
		}
		if folder, err = claim(at.folder, name, func(path string) error { return l.root.Mkdir(path, 0o777) }); err != nil {
			return "", err
		}
		l.folders[at] = folder
		if l.remembered += entrySize + len(name) + len(folder); l.remembered > maxRemembered {
			return "", errors.New("there are too many folders for one transfer; send them in parts, or as an archive")
		}
	}
	return folder, nil
}

// claim calls create with "name", "name (2)" and so on until one is free.
func claim(folder, name string, create func(path string) error) (path string, err error) {
	name = cleanName(name)
	for n := 1; n <= maxNamesakes; n++ {
		path = filepath.Join(folder, numbered(name, n))
		if err = create(path); !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return path, err
}

func (l *landing) dropPart() {
	if l.part != nil {
		_ = l.part.Close()
		// The name is ours, so it needs no Root, whose way of removing Wine lacks. A part that stays goes at a later start.
		_ = os.Remove(filepath.Join(l.root.Name(), l.partName))
		l.part, l.offset = nil, 0
	}
}

func (l *landing) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.root != nil {
		l.dropPart()
		_ = l.root.Close()
		l.root, l.folders = nil, nil
	}
}

// removeStaleParts clears up after a crash. A recent part may be another installation's.
func removeStaleParts(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), partPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > resumeTime {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
