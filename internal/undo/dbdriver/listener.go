package dbdriver

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/undo/database"
)

// A listener is a socket that waits for connections.
type listener struct {
	address netip.Addr // not valid for a socket in the file system
	id      string     // no later socket has the same
	// programs returns the names of those that hold it, or that may. It has none if they cannot be seen.
	programs func() []string
}

// The starts of the names of programs, in lower case. Linux cuts a name after 15 characters.
const (
	serverPrograms text.Phrases = "postgres|postmaster|mysqld|mariadbd|systemd"
	// containerPrograms forward a port to a container on this machine.
	containerPrograms text.Phrases = `docker|com.docker|vpnkit|rootlesskit|rootlessport|slirp4netns|pasta|conmon
gvproxy|podman|orbstack|wslrelay|limactl`
	// tunnels is in the names of programs and images that forward a port to another machine.
	tunnels text.Phrases = "ssh|kubectl|proxy|socat|tunnel|bouncer|session-manager|teleport|cloudflared|flyctl"
)

// vet returns the endpoint to dial for a place, once it has seen that this is served from this machine.
// It also returns the id of the sockets there. Those with the id approved are not examined again.
func vet(ctx context.Context, place endpoint, approved string) (endpoint, string, error) {
	found, err := listenersAt(ctx, place)
	if err != nil {
		return place, approved, fail(database.Elsewhere, "it is not known who holds %s (%v)", place.title(), err)
	}
	found = slices.DeleteFunc(found, func(l listener) bool { return !place.reaches(l.address) })
	if len(found) == 0 {
		return place, approved, errDown
	}
	var id string
	for _, l := range found {
		id = digest(id, l.id)
	}
	if id != approved {
		if err := examine(ctx, place, found); err != nil {
			return place, "", err
		}
	}
	if place.socket == "" && !place.address.IsValid() {
		place.address = loopbackFor(found)
	}
	return place, id, nil
}

func (e endpoint) title() string {
	if e.socket != "" {
		return "its socket"
	}
	return "its port"
}

// reaches reports whether a client that is given the endpoint may end up at a socket with an address.
func (e endpoint) reaches(address netip.Addr) bool {
	switch {
	case e.socket != "" || address.IsUnspecified():
		return true
	case e.address.IsValid():
		return address == e.address
	}
	return address == ipv4Loopback() || address == netip.IPv6Loopback()
}

func ipv4Loopback() netip.Addr { return netip.AddrFrom4([4]byte{127, 0, 0, 1}) }

func loopbackFor(found []listener) netip.Addr {
	if slices.ContainsFunc(found, func(l listener) bool { return l.address.Is4() }) {
		return ipv4Loopback()
	}
	return netip.IPv6Loopback()
}

// examine fails unless a database server holds each socket, or a container that is no proxy.
func examine(ctx context.Context, place endpoint, found []listener) error {
	mayBeContainer := false
	for _, l := range found {
		programs := l.programs()
		mayBeContainer = mayBeContainer || len(programs) == 0
		for _, program := range programs {
			switch name := strings.ToLower(program); {
			case serverPrograms.Start(name):
			case containerPrograms.Start(name):
				mayBeContainer = true
			default:
				return fail(database.Elsewhere, "%s is held by %s, which may lead to another machine",
					place.title(), text.Line(program, 40))
			}
		}
	}
	if !mayBeContainer {
		return nil
	}
	if c, ok := containerAt(ctx, place); ok && tunnels.In(c.image) {
		return fail(database.Elsewhere, "its port is held by %s, which may lead to another machine", text.Line(c.image, 80))
	}
	return nil
}
