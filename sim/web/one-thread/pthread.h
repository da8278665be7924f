/* wasi-libc has no threads. With this header no thread ever starts, so the caller does all the
 * work itself, and there is nobody to lock out or wait for. */
#ifndef WEB_ONE_THREAD_PTHREAD_H
#define WEB_ONE_THREAD_PTHREAD_H

#include <errno.h>

#define pthread_t int
#define pthread_mutex_t int
#define pthread_cond_t int
#define PTHREAD_MUTEX_INITIALIZER 0
#define PTHREAD_COND_INITIALIZER 0

#define pthread_create(thread, attributes, start, context) EAGAIN
#define pthread_join(thread, result) (void)(thread)
#define pthread_mutex_lock(mutex) (void)(mutex)
#define pthread_mutex_unlock(mutex) (void)(mutex)
#define pthread_mutex_destroy(mutex) (void)(mutex)
#define pthread_cond_signal(condition) (void)(condition)
#define pthread_cond_timedwait(condition, mutex, until) ((void)(until), 0)
#define pthread_cond_destroy(condition) (void)(condition)

#endif
