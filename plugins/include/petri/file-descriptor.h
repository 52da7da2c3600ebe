/* An open file that is closed with its block: g_auto (PetriFd) file = open (...); */
#pragma once

#include <glib.h>
#include <unistd.h>

typedef int PetriFd;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (PetriFd, close, -1)
