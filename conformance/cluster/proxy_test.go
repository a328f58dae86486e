//go:build unix && cluster

package cluster_test

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"testing"
	"time"
)

// cut is a way to lose the next commit that appends to the log.
type cut int

const (
	noCut cut = iota
	// cutBefore loses the commit itself.
	cutBefore
	// cutAfter loses its acknowledgement.
	cutAfter
	// cutEarly hangs up on the node and delivers the commit later, so that it
	// races the node's attempt to learn the outcome.
	cutEarly
	// cutForGood loses the acknowledgement and takes the database away.
	cutForGood
	// cutSilently delivers half of the commit and keeps the connection open, as
	// a node would that froze with the lock in its hand.
	cutSilently
	// cutAndHang holds the commit back and makes the link hang, as a host would that lost its power.
	cutAndHang
)

// cancelCode follows the length in PostgreSQL's CancelRequest.
var cancelCode = []byte{0x04, 0xD2, 0x16, 0x2E}

type link int

const (
	up link = iota
	refusing
	hanging
)

// proxy stands between one node and PostgreSQL.
type proxy struct {
	// url leads to the database through the proxy.
	url string
	// address is the proxy's host and port.
	address string

	mu      sync.Mutex
	changed *sync.Cond
	link    link
	armed   cut
	sprung  chan struct{}
	// heads counts the confirmations of the head.
	heads int
}

func newProxy(t *testing.T, database string) *proxy {
	t.Helper()
	u, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	target := u.Host
	u.Host = listener.Addr().String()
	p := &proxy{url: u.String(), address: u.Host}
	p.changed = sync.NewCond(&p.mu)
	t.Cleanup(func() {
		listener.Close()
		p.set(refusing)
	})
	go func() {
		for {
			node, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(node, target)
		}
	}()
	return p
}

func (p *proxy) set(l link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.link = l
	p.changed.Broadcast()
}

// arm prepares a cut, and returns a channel that is closed once it has been made.
func (p *proxy) arm(c cut) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.armed, p.sprung = c, make(chan struct{})
	return p.sprung
}

func (p *proxy) confirmations() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.heads
}

// judge holds data back while the link hangs, and says what becomes of it.
func (p *proxy) judge(data []byte) (passes bool, c cut) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.link == hanging {
		p.changed.Wait()
	}
	if bytes.Contains(data, []byte("pg_is_in_recovery() FROM registry_head")) {
		p.heads++
	}
	if p.link == up && p.armed != noCut && bytes.HasSuffix(data, []byte("COMMIT\x00")) && bytes.Contains(data, []byte("UPDATE registry_head")) {
		c, p.armed = p.armed, noCut
		close(p.sprung)
		if c == cutForGood {
			p.link = refusing
		}
		if c == cutAndHang {
			p.link = hanging
		}
		return true, c
	}
	// A request to cancel is dropped, or it would race a late commit and make the outcome a matter of luck.
	return p.link == up && !bytes.Contains(data[:min(8, len(data))], cancelCode), noCut
}

func (p *proxy) serve(node net.Conn, target string) {
	defer node.Close()
	database, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer database.Close()
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		defer node.Close()
		p.pump(database, node)
	}()

	commit, c := p.pump(node, database)
	switch c {
	case noCut, cutBefore:
		return
	case cutAndHang:
		commit = nil
	case cutSilently:
		commit = commit[:len(commit)/2]
	case cutAfter, cutForGood:
		_ = node.SetWriteDeadline(time.Now()) // So passing the answer on fails, and hangs up.
	case cutEarly:
		node.Close()
		time.Sleep(200 * time.Millisecond)
	}
	if _, err := database.Write(commit); err == nil {
		<-answered
	}
}

// pump copies until either side ends, or until it meets a commit to cut.
func (p *proxy) pump(from, to net.Conn) ([]byte, cut) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		passes, c := p.judge(buffer[:n])
		if c != noCut {
			return buffer[:n], c
		}
		if err != nil || !passes {
			return nil, noCut
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return nil, noCut
		}
	}
}
