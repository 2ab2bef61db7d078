/// One maker for each row of the table of methods. Each is defined in its method's file.
#pragma once

#include <memory>

#include "costs/method.h"

namespace cosen {

std::unique_ptr<Method> make_learner(const MethodSetup& setup);
std::unique_ptr<Method> make_paper(const MethodSetup& setup);
std::unique_ptr<Method> make_fixed_shares(const MethodSetup& setup);
std::unique_ptr<Method> make_fixed_separability(const MethodSetup& setup);
std::unique_ptr<Method> make_fixed_confusion(const MethodSetup& setup);
std::unique_ptr<Method> make_logit_adjust(const MethodSetup& setup);
std::unique_ptr<Method> make_sosr(const MethodSetup& setup);
std::unique_ptr<Method> make_mfe(const MethodSetup& setup);
std::unique_ptr<Method> make_msfe(const MethodSetup& setup);
std::unique_ptr<Method> make_weighted(const MethodSetup& setup);
std::unique_ptr<Method> make_focal(const MethodSetup& setup);
std::unique_ptr<Method> make_ldam(const MethodSetup& setup);
std::unique_ptr<Method> make_oversample(const MethodSetup& setup);
std::unique_ptr<Method> make_undersample(const MethodSetup& setup);
std::unique_ptr<Method> make_smote(const MethodSetup& setup);

}  // namespace cosen
