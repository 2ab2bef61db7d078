add_executable(accuracy accuracy/main.cpp accuracy/methods.cpp accuracy/promises.cpp)
target_link_libraries(accuracy PRIVATE cosen_train)

add_executable(loading loading.cpp)
target_link_libraries(loading PRIVATE cosen_data)

add_executable(one_image one_image.cpp)
target_link_libraries(one_image PRIVATE cosen::cosen)

add_executable(training_step training_step.cpp)
target_link_libraries(training_step PRIVATE cosen_model nlohmann_json::nlohmann_json)
