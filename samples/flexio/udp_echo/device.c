/*
 * Each frame is turned into its answer where it lies, so its buffer goes back to the NIC only when
 * the answer has gone. Buffers must go back in order, so a frame with no answer gets a no-op.
 */
#include <string.h>

#include "../common/rings_device.h"
#include "echo.h"

enum { link_header = 14, ip_header = 20, udp_header = 8, arp_packet = 28 };

static void swap(uint8_t* one, uint8_t* other, size_t size) {
  for (size_t i = 0; i < size; i++) {
    const uint8_t byte = one[i];
    one[i] = other[i];
    other[i] = byte;
  }
}

static bool answer_arp(const struct echo* echo, uint8_t* arp, uint32_t length) {
  static const uint8_t request[8] = {0, 1, 8, 0, 6, 4, 0, 1};
  if (length < arp_packet || memcmp(arp, request, sizeof request) != 0) return false;
  if (memcmp(arp + 24, echo->address, sizeof echo->address) != 0) return false;
  arp[7] = 2;
  swap(arp + 8, arp + 18, 10); /* The sender's two addresses, and the target's. */
  memcpy(arp + 8, echo->mac, sizeof echo->mac);
  return true;
}

/* Steering has checked the address and the port. */
static bool answer_udp(struct echo* echo, uint8_t* ip, uint32_t length) {
  if (length < ip_header) return false;
  const uint32_t header = (ip[0] & 0xfU) * 4;
  const bool is_fragment = (ip[6] & 0x3f) != 0 || ip[7] != 0;
  if (is_fragment || header < ip_header || length < header + udp_header) return false;
  swap(ip + 12, ip + 16, 4);
  swap(ip + header, ip + header + 2, 2);
  ip[8] = 64; /* A new time to live. The NIC fills in the checksums. */
  echo->datagrams++;
  return true;
}

static void answer(struct echo* echo, uint8_t* frame, uint32_t length) {
  const bool is_arp = frame[12] == 0x08 && frame[13] == 0x06;
  const bool is_ip = frame[12] == 0x08 && frame[13] == 0x00;
  if (length < link_header ||
      !((is_arp && answer_arp(echo, frame + link_header, length - link_header)) ||
        (is_ip && answer_udp(echo, frame + link_header, length - link_header)))) {
    begin_entry(&echo->sq, FLEXIO_CTRL_SEG_TYPE_NOP, FLEXIO_CTRL_SEG_CE_CQE_ALWAYS);
    return;
  }
  memcpy(frame, frame + 6, 6);
  memcpy(frame + 6, echo->mac, 6);
  post_frame(&echo->sq, frame, length, echo->rq.key,
             is_ip ? FLEXIO_ETH_SEG_L3CS | FLEXIO_ETH_SEG_L4CS : 0, FLEXIO_CTRL_SEG_CE_CQE_ALWAYS);
}

/* Woken by either CQ. */
__dpa_global__ void serve(uint64_t argument) {
  struct echo* echo = (struct echo*)argument;
  struct flexio_dev_cqe64* cqe;
  while ((cqe = peek_completion(&echo->received)) != NULL) {
    answer(echo, received_frame(&echo->rq, cqe), flexio_dev_cqe_get_byte_cnt(cqe));
    consume_completion(&echo->received);
    ring_doorbell(&echo->sq);
  }
  while (peek_completion(&echo->sent) != NULL) {
    consume_completion(&echo->sent);
    repost_receive(&echo->rq);
  }
  arm(&echo->received);
  arm(&echo->sent);
  flexio_dev_thread_reschedule();
}
