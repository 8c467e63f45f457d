#include "thread/main_thread.hpp"

namespace ttlsim {

void MainThread::work(Time cpu) { busy_until_ = free_at() + cpu; }

}  // namespace ttlsim
