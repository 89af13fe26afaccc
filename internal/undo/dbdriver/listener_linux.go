package dbdriver

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

func listenersAt(_ context.Context, place endpoint) (found []listener, err error) {
	if place.socket != "" {
		return socketListeners(place.socket)
	}
	sockets, err := askKernel()
	if err != nil { // it has no sock_diag
		sockets, err = readProc()
	}
	for _, s := range sockets {
		if s.port == place.port {
			programs := func() []string { return holders(s.inode, s.uid, strconv.Itoa(s.port)) }
			found = append(found, listener{s.address.Unmap(), s.inode, programs})
		}
	}
	return found, err
}

func socketListeners(path string) ([]listener, error) {
	socket, err := os.Stat(path)
	if err != nil {
		return nil, nil
	}
	table, err := os.ReadFile("/proc/net/unix")
	if err != nil {
		return nil, err
	}
	const flags, inode, name, listening = 3, 6, 7, "00010000"
	// If it was bound by a relative path or in a container, its inode stays unknown.
	// Any tunnel of its owner's that names it may then hold it.
	own := ""
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line)
		if len(fields) <= name || fields[flags] != listening {
			continue
		}
		if bound, err := os.Stat(strings.Join(fields[name:], " ")); err == nil && os.SameFile(bound, socket) {
			own = fields[inode]
			break
		}
	}
	owner := int(socket.Sys().(*syscall.Stat_t).Uid)
	programs := func() []string { return holders(own, owner, filepath.Base(path)) }
	return []listener{{id: cmp.Or(own, socket.ModTime().String()), programs: programs}}, nil
}

// holders returns the names of the programs that have a socket open. If none can be seen, it
// returns the tunnels that the socket's owner runs, if their arguments mention it or may not have to.
func holders(inode string, uid int, mention string) []string {
	var names, suspects []string
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		comm, _ := os.ReadFile(process + "/comm") // it may have ended
		name := strings.TrimSpace(string(comm))
		if holds(process, "socket:["+inode+"]") {
			names = append(names, name)
			continue
		}
		if !tunnels.In(name) || containerPrograms.Start(name) || realUser(process) != uid {
			continue
		}
		arguments, _ := os.ReadFile(process + "/cmdline")
		isConfiguredElsewhere := strings.HasPrefix(name, "ssh") && name != "ssh-agent" && (uid != 0 || name == "ssh")
		if strings.Contains(string(arguments), mention) || isConfiguredElsewhere && inode != "" {
			suspects = append(suspects, name)
		}
	}
	if len(names) > 0 {
		return names
	}
	return suspects
}

func holds(process, target string) bool {
	descriptors, _ := os.ReadDir(process + "/fd") // those of another user cannot be seen
	return slices.ContainsFunc(descriptors, func(descriptor os.DirEntry) bool {
		link, _ := os.Readlink(process + "/fd/" + descriptor.Name())
		return link == target
	})
}

func realUser(process string) int {
	status, _ := os.ReadFile(process + "/status")
	_, rest, _ := strings.Cut(string(status), "\nUid:\t")
	uid, _, _ := strings.Cut(rest, "\t")
	return int(number(uid))
}
