package auth

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/bcrypt"
)

// passwordLab has users with every mix of secrets, and notes each hash that is computed.
type passwordLab struct {
	access *Access
	log    sharedText
	// open holds the hashes back until it is closed, unless it is nil.
	open chan struct{}

	// The hasher has one slot, so these need no lock.
	passwords []string
	costs     map[int]int
}

func newPasswordLab(t *testing.T) *passwordLab {
	hash := func(password string, cost int) []byte {
		hashed, err := bcrypt.GenerateFromPassword([]byte(password), cost)
		if err != nil {
			t.Fatal(err)
		}
		return hashed
	}
	lab := &passwordLab{costs: map[int]int{}}
	loader := NewLoader(slog.New(slog.NewTextHandler(&lab.log, nil)))
	loader.hasher.slots = 1
	loader.hasher.matches = func(s secret, password string) bool {
		if lab.open != nil {
			<-lab.open
		}
		cost, _ := bcrypt.Cost([]byte(s))
		lab.costs[cost]++
		lab.passwords = append(lab.passwords, password)
		return s.matchesPassword(password)
	}
	var err error
	lab.access, err = loader.Parse(fmt.Sprintf(`users:
  - {name: ann, secrets: [%q]}
  - {name: rotating, secrets: [%q, %q]}
  - {name: costly, secrets: [%q]}
  - {name: ci, secrets: [%q]}
  - {name: robot, certificate: robot}`, hash("right", 4), hash("first", 4), hash("second", 4), hash("dear", 5), hashKey("key")))
	if err != nil {
		t.Fatal(err)
	}
	return lab
}

func (lab *passwordLab) login(ctx context.Context, address, user, password string) error {
	header := "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
	_, err := lab.access.Login(ctx, Credentials{Authorization: header, Address: address})
	return err
}

func TestEveryRefusalTakesTheSameWork(t *testing.T) {
	lab := newPasswordLab(t)
	for _, user := range []string{"ann", "rotating", "costly", "ci", "robot", "nobody", ""} {
		for _, want := range []map[int]int{{4: 2, 5: 1}, {}} { // A repeat is free.
			clear(lab.costs)
			err := lab.login(t.Context(), "", user, "wrong")
			if !errors.Is(err, errWrongSecret) || !maps.Equal(lab.costs, want) {
				t.Errorf("%q: %v after hashes of the costs %v, want %v", user, err, lab.costs, want)
			}
		}
	}
}

func TestOnlyAUsersOwnSecretsLogIn(t *testing.T) {
	lab := newPasswordLab(t)
	owners := map[string]string{"right": "ann", "first": "rotating", "second": "rotating", "dear": "costly", "key": "ci"}
	for password, owner := range owners {
		for _, user := range []string{"ann", "rotating", "costly", "ci", "robot", "nobody"} {
			if err := lab.login(t.Context(), "", user, password); (err == nil) != (user == owner) {
				t.Errorf("%s with the secret of %s: %v", user, owner, err)
			}
		}
	}
}

func TestACrowdDoesNotDelayAGoodLogin(t *testing.T) {
	const good, bad = "192.0.2.1", "192.0.2.2"
	for name, member := range map[string]func(n string) (address, user, password string){
		"one old password":          func(string) (string, string, string) { return good, "ann", "old" },
		"from many addresses":       func(n string) (string, string, string) { return "2001:db8::" + n, "ann", "old" },
		"guesses at another user":   func(n string) (string, string, string) { return good, "costly", n },
		"guesses from elsewhere":    func(n string) (string, string, string) { return bad, "ann", n },
		"many names from elsewhere": func(n string) (string, string, string) { return bad, n, "old" },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				lab := newPasswordLab(t)
				lab.open = make(chan struct{})
				ctx, hangUp := context.WithCancel(t.Context())
				var clients sync.WaitGroup
				for i := range 100 {
					clients.Go(func() {
						address, user, password := member(fmt.Sprint(i))
						if lab.login(ctx, address, user, password) == nil {
							t.Error("a wrong password was let in")
						}
					})
				}
				synctest.Wait()
				if err := lab.login(ctx, good, "ci", "key"); err != nil { // An API key passes the queue.
					t.Error(err)
				}
				clients.Go(func() {
					defer hangUp()
					if err := lab.login(ctx, good, "ann", "right"); err != nil {
						t.Error(err)
					}
				})
				synctest.Wait()
				close(lab.open)
				clients.Wait()
				const hashesOfARefusal = 3
				if ahead := slices.Index(lab.passwords, "right"); ahead < 0 || ahead > 2*hashesOfARefusal {
					t.Errorf("the good login waited for %d hashes", ahead)
				}
				if left := lab.access.loader.hasher.queues; len(left) > 0 {
					t.Errorf("lanes are left: %v", left)
				}
			})
		})
	}
}

func TestRefusalsAreLoggedOnceAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lab := newPasswordLab(t)
		for i := range 100 {
			_ = lab.login(t.Context(), "192.0.2.1", "ann", "hunter2")
			_ = lab.login(t.Context(), "192.0.2.1", fmt.Sprint("hunter2-", i%5), "")
			synctest.Wait()
		}
		time.Sleep(10 * reportEvery)
		log := lab.log.String()
		for _, want := range []string{"user=ann count=1 client=192.0.2.1", "user=ann count=99 ", `user="" count=1 `, `user="" count=99 `} {
			if !strings.Contains(log, want) {
				t.Errorf("the log lacks %s", want)
			}
		}
		if strings.Count(log, "\n") != 4 || strings.Contains(log, "hunter2") {
			t.Errorf("want four lines without a secret:\n%s", log)
		}
	})
}
