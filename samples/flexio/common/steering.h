/* Direct rules that steer received frames. */
#pragma once

#include "sample.h"

/* A rule's mask or value: the NIC's layout of a frame's outer headers, big-endian. */
struct headers {
  uint8_t source_mac[6];
  __be16 ethertype;
  uint8_t destination_mac[6];
  __be16 vlan;
  uint8_t ip_protocol;
  uint8_t traffic_class;
  __be16 flags;
  __be16 tcp_ports[2];
  uint8_t reserved[4];
  __be16 udp_ports[2];
  __be32 source_ip[4]; /* An IPv4 address is the last word. */
  __be32 destination_ip[4];
};

struct rule {
  struct mlx5dv_dr_matcher* matcher;
  struct mlx5dv_dr_action* action;
  struct mlx5dv_dr_rule* rule;
};

static inline struct mlx5dv_flow_match_parameters* new_parameters(struct headers headers) {
  struct mlx5dv_flow_match_parameters* parameters =
      (struct mlx5dv_flow_match_parameters*)malloc(sizeof *parameters + sizeof headers);
  REQUIRE(parameters);
  parameters->match_sz = sizeof headers;
  memcpy(parameters->match_buf, &headers, sizeof headers);
  return parameters;
}

/* Of the rules that match a frame, that with the lowest `priority` takes it. */
static inline struct rule add_rule(struct mlx5dv_dr_table* table, uint16_t priority,
                                   struct headers mask, struct headers value,
                                   struct mlx5dv_dr_action* action) {
  const uint8_t outer_headers = 1;
  struct mlx5dv_flow_match_parameters* parameters[2] = {new_parameters(mask),
                                                        new_parameters(value)};
  struct rule rule = {mlx5dv_dr_matcher_create(table, priority, outer_headers, parameters[0]),
                      action, NULL};
  REQUIRE(rule.matcher);
  REQUIRE(rule.action);
  rule.rule = mlx5dv_dr_rule_create(rule.matcher, parameters[1], 1, &rule.action);
  REQUIRE(rule.rule);
  free(parameters[0]);
  free(parameters[1]);
  return rule;
}

static inline void remove_rule(struct rule rule) {
  mlx5dv_dr_rule_destroy(rule.rule);
  mlx5dv_dr_action_destroy(rule.action);
  mlx5dv_dr_matcher_destroy(rule.matcher);
}

/* The rules of a program go into `table`, and come into force together, at open_steering. */
struct steering {
  struct mlx5dv_dr_domain* domain;
  struct mlx5dv_dr_table* root;
  struct mlx5dv_dr_table* table;
  struct rule rules[8];
  int rule_count;
};

static inline struct steering create_steering(struct ibv_context* context) {
  struct steering steering = {.domain =
                                  mlx5dv_dr_domain_create(context, MLX5DV_DR_DOMAIN_TYPE_NIC_RX)};
  REQUIRE(steering.domain);
  steering.root = mlx5dv_dr_table_create(steering.domain, 0);
  steering.table = mlx5dv_dr_table_create(steering.domain, 1);
  REQUIRE(steering.root);
  REQUIRE(steering.table);
  return steering;
}

/* An earlier rule goes before a later one. */
static inline void steer(struct steering* steering, struct headers mask, struct headers value,
                         struct mlx5dv_devx_obj* tir) {
  steering->rules[steering->rule_count] =
      add_rule(steering->table, steering->rule_count, mask, value,
               mlx5dv_dr_action_create_dest_devx_tir(tir));
  steering->rule_count++;
}

static inline void open_steering(struct steering* steering) {
  const struct headers any = {.ethertype = 0};
  steering->rules[steering->rule_count++] =
      add_rule(steering->root, 0, any, any, mlx5dv_dr_action_create_dest_table(steering->table));
}

static inline void destroy_steering(struct steering* steering) {
  while (steering->rule_count > 0) remove_rule(steering->rules[--steering->rule_count]);
  mlx5dv_dr_table_destroy(steering->table);
  mlx5dv_dr_table_destroy(steering->root);
  mlx5dv_dr_domain_destroy(steering->domain);
}
