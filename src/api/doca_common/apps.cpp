#include "dpa/linked_apps.h"

void softdpa_app_announce(softdpa_app* app, int loaded) {
  softdpa::dpa::announce_app(app, loaded != 0);
}
