/* How the samples' processes swap connection details: over TCP for an address HOST:PORT, and over a
 * Unix socket for a path. Those details hold keys, so listen only where you trust all callers. To
 * stay short, these functions exit at the first failure. */
#pragma once

#include <netdb.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static inline void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "cannot %s\n", what);
  exit(EXIT_FAILURE);
}

struct place {
  struct sockaddr_storage address;
  socklen_t size;
};

static inline struct place find_place(const char* name) {
  struct place place;
  struct sockaddr_un local;
  memset(&place, 0, sizeof place);
  memset(&local, 0, sizeof local);
  require(strlen(name) < sizeof local.sun_path, "use so long an address");
  memcpy(local.sun_path, name, strlen(name));
  char* colon = strrchr(local.sun_path, ':');
  if (colon == NULL || strchr(name, '/') != NULL) {
    local.sun_family = AF_UNIX;
    memcpy(&place.address, &local, place.size = sizeof local);
    return place;
  }
  struct addrinfo* found;
  *colon = '\0';
  require(getaddrinfo(local.sun_path, colon + 1, NULL, &found) == 0, "resolve the address");
  memcpy(&place.address, found->ai_addr, place.size = found->ai_addrlen);
  freeaddrinfo(found);
  return place;
}

static inline int listen_at(const char* name) {
  const struct place place = find_place(name);
  const int listener = socket(place.address.ss_family, SOCK_STREAM, 0), on = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  require(bind(listener, (const struct sockaddr*)&place.address, place.size) == 0 &&
              listen(listener, 1) == 0,
          "listen there: is the address in use?");
  return listener;
}

/* Takes one caller, and stops listening. */
static inline int answer(int listener, const char* name) {
  const int peer = accept(listener, NULL, NULL);
  require(peer >= 0, "accept a caller");
  close(listener);
  if (find_place(name).address.ss_family == AF_UNIX) unlink(name);
  return peer;
}

/* Gives the listener half a minute to start. */
static inline int dial(const char* name) {
  const struct place place = find_place(name);
  for (int tries = 0;; tries++) {
    const int peer = socket(place.address.ss_family, SOCK_STREAM, 0);
    if (connect(peer, (const struct sockaddr*)&place.address, place.size) == 0) return peer;
    close(peer);
    require(tries < 3000, "reach the peer");
    usleep(10000);
  }
}

static inline void tell(int peer, const void* data, size_t size) {
  require(send(peer, data, size, MSG_NOSIGNAL) == (ssize_t)size, "go on: the peer has gone");
}

static inline void hear(int peer, void* data, size_t size) {
  require(recv(peer, data, size, MSG_WAITALL) == (ssize_t)size, "go on: the peer has gone");
}

/* Returns when both have come here. */
static inline void meet(int peer) {
  char token = 0;
  tell(peer, &token, 1);
  hear(peer, &token, 1);
}

struct blob {
  uint32_t size;
  uint8_t bytes[252];
};

static inline void tell_blob(int peer, const void* bytes, size_t size) {
  struct blob blob = {(uint32_t)size, {0}};
  require(size <= sizeof blob.bytes, "send so long a description");
  memcpy(blob.bytes, bytes, size);
  tell(peer, &blob, sizeof blob);
}

static inline struct blob hear_blob(int peer) {
  struct blob blob;
  hear(peer, &blob, sizeof blob);
  require(blob.size <= sizeof blob.bytes, "understand the peer");
  return blob;
}
